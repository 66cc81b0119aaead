# Written and labelled by a language model.
now: "2025-06-10"
questions:
  - ask: passengers
    query: {metrics: [passengers]}
  - ask: passengers by carrier
    query: {metrics: [passengers], group_by: [carrier]}
  - ask: pax by operator last month
    query: {metrics: [passengers], group_by: [carrier], time_range: {start: "2025-05-01", end: "2025-06-01"}}
  - ask: how many flights were delayed
    query: {metrics: [flight_count], where_sql: "outcome = 'delayed'"}
  - ask: how many flights were on time in May
    query: {metrics: [flight_count], where_sql: "outcome = 'on time'", time_range: {start: "2025-05-01", end: "2025-06-01"}}
  - ask: average delay by manufacturer
    query: {metrics: [avg_delay], group_by: [manufacturer]}
  - ask: mean delay for Polar Air
    query: {metrics: [avg_delay], where_sql: "carrier = 'Polar Air'"}
  - ask: fuel per passenger by maker
    query: {metrics: [fuel_per_passenger], group_by: [manufacturer]}
  - ask: fuel burn and passengers by quarter
    query: {metrics: [fuel_burn, passengers], group_by: ["metric_time:quarter"]}
  - ask: departures by origin city
    query: {metrics: [flight_count], group_by: [origin.city]}
  - ask: passengers by origin city and destination city
    query: {metrics: [passengers], group_by: [origin.city, destination.city]}
  - ask: passengers with destination New York
    query: {metrics: [passengers], where_sql: "destination.city = 'New York'"}
  - ask: "flights with origin St. John's"
    query: {metrics: [flight_count], where_sql: "origin.city = 'St. John''s'"}
  - ask: passengers where destination city is Zürich
    query: {metrics: [passengers], where_sql: "destination.city = 'Zürich'"}
  - ask: overnight flights by carrier
    query: {metrics: [flight_count], group_by: [carrier], where_sql: is_overnight}
  - ask: passengers excluding overnight flights
    query: {metrics: [passengers], where_sql: NOT is_overnight}
  - ask: "passengers on flights with distance over 3,000"
    query: {metrics: [passengers], where_sql: "distance > 3000"}
  - ask: number of flights where distance is at most 1000
    query: {metrics: [flight_count], where_sql: "distance <= 1000"}
  - ask: passengers on veteran aircraft
    query: {metrics: [passengers], segments: [veteran_aircraft]}
  - ask: passengers on Boeing planes
    query: {metrics: [passengers], where_sql: "manufacturer = 'Boeing'"}
  - ask: passengers except Skyway
    query: {metrics: [passengers], where_sql: "carrier IS NULL OR carrier <> 'Skyway'"}
  - ask: Airbus vs Boeing fuel burn
    query: {metrics: [fuel_burn], group_by: [manufacturer], where_sql: "manufacturer <> 'Embraer'"}
  - ask: daily flights last week
    query: {metrics: [flight_count], group_by: ["metric_time:day"], time_range: {start: "2025-06-02", end: "2025-06-09"}}
  - ask: flights yesterday
    query: {metrics: [flight_count], time_range: {start: "2025-06-09", end: "2025-06-10"}}
  - ask: passengers in December
    query: {metrics: [passengers], time_range: {start: "2024-12-01", end: "2025-01-01"}}
  - ask: passengers from November to February
    query: {metrics: [passengers], time_range: {start: "2024-11-01", end: "2025-03-01"}}
  - ask: passengers on the 3rd of March 2025
    query: {metrics: [passengers], time_range: {start: "2025-03-03", end: "2025-03-04"}}
  - ask: passengers 2 months ago
    query: {metrics: [passengers], time_range: {start: "2025-04-01", end: "2025-05-01"}}
  - ask: passengers after 2024
    query: {metrics: [passengers], time_range: {start: "2025-01-01"}}
  - ask: passengers in Q3
    query: {metrics: [passengers], time_range: {start: "2024-07-01", end: "2024-10-01"}}
  - ask: passengers month to date
    query: {metrics: [passengers], time_range: {start: "2025-06-01", end: "2025-06-11"}}
  - ask: passengers in March 2025 vs March 2024
    query: {metrics: [passengers], time_range: {start: "2025-03-01", end: "2025-04-01"}, compare: "1 year"}
  - ask: passengers last month vs last year
    query: {metrics: [passengers], time_range: {start: "2025-05-01", end: "2025-06-01"}, compare: "1 year"}
  - ask: running total of passengers by month in 2025
    query: {metrics: [passengers, "passengers:running_total"], group_by: ["metric_time:month"], where_sql: "metric_time >= '2025-01-01'", time_range: {start: "2025-01-01", end: "2026-01-01"}}
  - ask: share of flights by outcome
    query: {metrics: [flight_count, "flight_count:share"], group_by: [outcome]}
  - ask: which carrier has the lowest average delay
    query: {metrics: [avg_delay], group_by: [carrier], order_by: [avg_delay], limit: 1}
  - ask: top 2 aircraft by fuel
    query: {metrics: [fuel_burn], group_by: [tail], order_by: ["-fuel_burn"], limit: 2}
  - ask: carriers with more than 550 flights
    query: {metrics: [flight_count], group_by: [carrier], where_sql: "flight_count > 550"}
  - ask: pasengers by carrier
    query: {metrics: [passengers], group_by: [carrier]}
  - ask: "乘客 by 航空公司"
    query: {metrics: [passengers], group_by: [carrier]}
  - ask: "пассажиры by carrier"
    query: {metrics: [passengers], group_by: [carrier]}
  - ask: passengers by carrier with totals
    query: {metrics: [passengers], group_by: [carrier], totals: true}
  - ask: passengers over time
    query: {metrics: [passengers], group_by: ["metric_time:month"]}
  - ask: flights for Nimbus or Skyway by year
    query: {metrics: [flight_count], group_by: ["metric_time:year"], where_sql: "carrier IN ('Nimbus', 'Skyway')"}
  - ask: fuel by month and carrier in Q1 2025
    query: {metrics: [fuel_burn], group_by: ["metric_time:month", carrier], time_range: {start: "2025-01-01", end: "2025-04-01"}}
  - {ask: passengers by city, refuse: true}
  - {ask: flights to Oslo, refuse: true}
  - {ask: passengers from Oslo, refuse: true}
  - {ask: ticket revenue by carrier, refuse: true}
  - {ask: passengers in business class, refuse: true}
  - {ask: how many pilots, refuse: true}
  - {ask: passengers on weekends, refuse: true}
  - {ask: longest flight, refuse: true}
  - {ask: flights over 3000, refuse: true}
  - {ask: passengers minus fuel, refuse: true}
  - {ask: passengers on 30 February 2025, refuse: true}
  - {ask: passengers in 2024 and 2025, refuse: true}
  - {ask: passengers growth, refuse: true}
  - {ask: cumulative average delay, refuse: true}
  - {ask: not passengers, refuse: true}
  - ask: passengers on 29 February
    query: {metrics: [passengers], time_range: {start: "2024-02-29", end: "2024-03-01"}}
  - ask: passengers last March
    query: {metrics: [passengers], time_range: {start: "2025-03-01", end: "2025-04-01"}}
  - ask: "passengers in 2025-02"
    query: {metrics: [passengers], time_range: {start: "2025-02-01", end: "2025-03-01"}}
  - ask: flights where tail is 3
    query: {metrics: [flight_count], where_sql: "tail = 3"}
  - ask: passengers by departure date in May 2025
    query: {metrics: [passengers], group_by: ["departed_on:day"], time_range: {start: "2025-05-01", end: "2025-06-01"}}
  - {ask: passengers in 2024 vs March 2025, refuse: true}
