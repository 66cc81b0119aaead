# Written and labelled by a language model, after the planner was finished.
now: "2025-06-10"
questions:
  - ask: "How many passengers did Skyway have last year?"
    query: {metrics: [passengers], where_sql: "carrier = 'Skyway'", time_range: {start: "2024-01-01", end: "2025-01-01"}}
  - ask: "How many passengers flew in April?"
    query: {metrics: [passengers], time_range: {start: "2025-04-01", end: "2025-05-01"}}
  - ask: "What is the average delay per carrier this year?"
    query: {metrics: [avg_delay], group_by: [carrier], time_range: {start: "2025-01-01", end: "2026-01-01"}}
  - ask: Show monthly departures for Embraer aircraft
    query: {metrics: [flight_count], group_by: ["metric_time:month"], where_sql: "manufacturer = 'Embraer'"}
  - ask: diverted flights by destination city
    query: {metrics: [flight_count], group_by: [destination.city], where_sql: "outcome = 'diverted'"}
  - ask: flights that were not on time by carrier
    query: {metrics: [flight_count], group_by: [carrier], where_sql: "outcome <> 'on time'"}
  - ask: "Which manufacturer has the highest fuel per passenger?"
    query: {metrics: [fuel_per_passenger], group_by: [manufacturer], order_by: ["-fuel_per_passenger"], limit: 1}
  - ask: top 5 days by passengers
    query: {metrics: [passengers], group_by: ["metric_time:day"], order_by: ["-passengers"], limit: 5}
  - ask: total fuel in H2 2024
    query: {metrics: [fuel_burn], time_range: {start: "2024-07-01", end: "2025-01-01"}}
  - ask: pax between 1 May 2025 and 15 May 2025
    query: {metrics: [passengers], time_range: {start: "2025-05-01", end: "2025-05-16"}}
  - ask: passengers Jan to Mar 2025
    query: {metrics: [passengers], time_range: {start: "2025-01-01", end: "2025-04-01"}}
  - ask: fuel burn over the last 6 weeks
    query: {metrics: [fuel_burn], time_range: {start: "2025-04-28", end: "2025-06-09"}}
  - ask: flight count where origin code is JFK
    query: {metrics: [flight_count], where_sql: "origin.code = 'JFK'"}
  - ask: passengers where distance is greater than 2k and outcome is delayed
    query: {metrics: [passengers], where_sql: "distance > 2000 AND outcome = 'delayed'"}
  - ask: months with fewer than 100 flights
    query: {metrics: [flight_count], group_by: ["metric_time:month"], where_sql: "flight_count < 100"}
  - ask: average delay for overnight flights by maker
    query: {metrics: [avg_delay], group_by: [manufacturer], where_sql: is_overnight}
  - ask: "passengers, fuel and flights by year"
    query: {metrics: [passengers, fuel_burn, flight_count], group_by: ["metric_time:year"]}
  - ask: "What share of passengers is on Nimbus?"
    query: {metrics: [passengers, "passengers:share"], group_by: [carrier], where_sql: "carrier = 'Nimbus'"}
  - ask: cumulative fuel burn by quarter
    query: {metrics: [fuel_burn, "fuel_burn:running_total"], group_by: ["metric_time:quarter"]}
  - ask: flights last week compared with the week before
    query: {metrics: [flight_count], time_range: {start: "2025-06-02", end: "2025-06-09"}, compare: "1 week"}
  - ask: passengers by carrier month on month
    query: {metrics: [passengers], group_by: ["metric_time:month", carrier], compare: "1 month"}
  - ask: avg dealy by outcome
    query: {metrics: [avg_delay], group_by: [outcome]}
  - ask: flights where carrier is missing
    query: {metrics: [flight_count], where_sql: carrier IS NULL}
  - ask: fuel on veteran aircraft by manufacturer in 2024
    query: {metrics: [fuel_burn], group_by: [manufacturer], time_range: {start: "2024-01-01", end: "2025-01-01"}, segments: [veteran_aircraft]}
  - ask: passengers by carrier other than Polar Air
    query: {metrics: [passengers], group_by: [carrier], where_sql: "carrier IS NULL OR carrier <> 'Polar Air'"}
  - {ask: "What is the load factor?", refuse: true}
  - {ask: flights between Oslo and New York, refuse: true}
  - {ask: cancelled flights last month, refuse: true}
  - {ask: passengers by airport, refuse: true}
  - {ask: maximum delay by carrier, refuse: true}
  - {ask: passengers last summer, refuse: true}
  - {ask: "Is Boeing better than Airbus?", refuse: true}
  - {ask: fuel per flight hour, refuse: true}
  - {ask: flights before noon, refuse: true}
