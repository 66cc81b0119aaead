version: 0.2.0.dev0
name: airline
description: A small airline's flights in 2024 and 2025.
custom_extensions:
  - vendor_name: STEELYARD
    data: {segments: [{name: veteran_aircraft, dataset: aircraft, where: built < 2010}]}

datasets:
  - name: flights
    source: flights
    primary_key: [flight_id]
    fields:
      - {name: flight_id, datatype: Integer}
      - {name: departed_on, datatype: Date, ai_context: {synonyms: [departure date]}}
      - name: outcome
        datatype: String
        custom_extensions: [{vendor_name: STEELYARD, data: {values: [on time, delayed, diverted]}}]
      - {name: carrier, datatype: String, ai_context: {synonyms: [operator, 航空公司]}}
      - {name: distance, datatype: Integer}
      - {name: is_overnight, datatype: Boolean}
      - {name: boarded, datatype: Integer}
      - {name: late_by, datatype: Integer}
      - {name: fuel_kg, datatype: Integer}
  - name: airports
    source: airports
    primary_key: [code]
    fields:
      - {name: code, datatype: String}
      - {name: city, datatype: String}
  - name: aircraft
    source: aircraft
    primary_key: [tail]
    ai_context: {synonyms: [planes]}
    fields:
      - {name: tail, datatype: Integer}
      - {name: manufacturer, datatype: String, ai_context: {synonyms: [maker]}}
      - {name: built, datatype: Integer}

relationships:
  - {name: origin, from: flights, to: airports, from_columns: [origin], to_columns: [code]}
  - {name: destination, from: flights, to: airports, from_columns: [destination], to_columns: [code]}
  - {name: flown_with, from: flights, to: aircraft, from_columns: [tail], to_columns: [tail]}

metrics:
  - {name: flight_count, expression: COUNT(flights.flight_id), ai_context: {synonyms: [departures]}}
  - {name: passengers, expression: SUM(flights.boarded), ai_context: {synonyms: [pax, 乘客, пассажиры]}}
  - {name: avg_delay, expression: AVG(flights.late_by), description: Minutes late on arrival.}
  - {name: fuel_burn, expression: SUM(flights.fuel_kg), ai_context: {synonyms: [fuel]}}
  - {name: fuel_per_passenger, expression: fuel_burn / passengers}
