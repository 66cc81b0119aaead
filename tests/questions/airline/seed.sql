CREATE TABLE airports AS
FROM (VALUES ('OSL', 'Oslo'), ('JFK', 'New York'), ('YYT', 'St. John''s'), ('ZRH', 'Zürich')) AS airports (code, city);

CREATE TABLE aircraft AS
SELECT n AS tail, ['Airbus', 'Boeing', 'Embraer'][1 + n % 3] AS manufacturer, 2000 + 3 * n AS built
FROM range(7) AS numbers (n);

-- One flight in 50 has no carrier.
CREATE TABLE flights AS
SELECT
  n AS flight_id,
  DATE '2024-01-01' + CAST(n * 3 // 10 AS INTEGER) AS departed_on,
  ['on time', 'on time', 'on time', 'delayed', 'diverted'][1 + n % 11 % 5] AS outcome,
  CASE WHEN n % 50 <> 0 THEN ['Polar Air', 'Skyway', 'Nimbus'][1 + n % 13 % 3] END AS carrier,
  300 + n * 37 % 5000 AS distance,
  n % 9 = 0 AS is_overnight,
  40 + n * 17 % 160 AS boarded,
  n * 7 % 53 AS late_by,
  900 + n * 131 % 7000 AS fuel_kg,
  ['OSL', 'JFK', 'YYT', 'ZRH'][1 + n % 17 % 4] AS origin,
  ['OSL', 'JFK', 'YYT', 'ZRH'][1 + n % 19 % 4] AS destination,
  n % 7 AS tail
FROM range(1750) AS numbers (n);
