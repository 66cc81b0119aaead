-- Two years of a web shop, 2023 and 2024. Every run gives the same rows.

-- A number from 0 to size - 1 that looks unrelated to n, and to the same n with another salt.
CREATE MACRO stir(n) AS (n * n + 12345 * n) % 2147483647;
CREATE MACRO pick(n, salt, size) AS stir((n * 48271 + salt * 69621) % 2147483647) // 7 % size;

CREATE TABLE cities AS
SELECT * FROM (VALUES
  (1, 'Berlin', 'Germany'), (2, 'Hamburg', 'Germany'), (3, 'Munich', 'Germany'), (4, 'Paris', 'France'),
  (5, 'Lyon', 'France'), (6, 'Rome', 'Italy'), (7, 'Milan', 'Italy'), (8, 'Madrid', 'Spain'),
  (9, 'Málaga', 'Spain'), (10, 'Oslo', 'Norway'), (11, 'Kraków', 'Poland'), (12, 'Lisbon', 'Portugal')
) AS cities (city_id, city, country);

-- One customer in 40 has no region, and the last 1,000 never order.
CREATE TABLE customers AS
SELECT
  n AS customer_id,
  'Customer ' || n AS customer_name,
  CASE WHEN n % 40 <> 0 THEN ['north', 'south', 'east', 'west', 'west'][1 + pick(n, 1, 5)] END AS region,
  ['consumer', 'consumer', 'consumer', 'business', 'education'][1 + pick(n, 2, 5)] AS segment,
  ['search', 'search', 'social', 'referral', 'direct'][1 + pick(n, 3, 5)] AS acquired_by,
  TIMESTAMP '2022-07-01' + to_seconds(n * 3900 + pick(n, 4, 3900)) AS signed_up_at
FROM range(1, 20001) AS numbers (n);

-- Three products have no category.
CREATE TABLE products AS
SELECT
  n AS product_id,
  'Product ' || n AS product_name,
  CASE WHEN n % 67 <> 0 THEN ['books', 'electronics', 'garden', 'kitchen', 'sports', 'toys'][1 + n % 6] END AS category,
  ['Alder', 'Birch', 'Cedar', 'Larch', 'Rowan'][1 + pick(n, 5, 5)] AS brand,
  CAST(4.99 + pick(n, 6, 40) * (1 + n % 3) AS DECIMAL(8, 2)) AS list_price,
  CAST(list_price * (0.40 + 0.01 * pick(n, 7, 30)) AS DECIMAL(8, 2)) AS unit_cost
FROM range(1, 241) AS numbers (n);

CREATE TABLE tags AS
SELECT * FROM (VALUES (1, 'bestseller'), (2, 'eco'), (3, 'gift'), (4, 'new'), (5, 'sale')) AS tags (tag_id, tag);

CREATE TABLE product_tags AS
SELECT product_id, tag_id FROM products, tags WHERE pick(product_id * 5 + tag_id, 8, 10) < 3 ORDER BY ALL;

-- Orders come faster as the shop grows, each from a customer who has signed up by then.
-- One in 50 is a guest's, and one in 500 names a customer who has been erased. Collected orders are shipped nowhere.
CREATE TABLE orders AS
SELECT
  n AS order_id,
  TIMESTAMP '2023-01-01' + to_seconds(second) AS ordered_at,
  CASE WHEN n % 500 = 7 THEN 900000 + n WHEN n % 50 <> 0 THEN buyer END AS customer_id,
  1 + pick(buyer, 10, 12) AS billing_city_id,
  CASE WHEN pick(n, 11, 20) > 3 THEN billing_city_id WHEN pick(n, 11, 20) > 0 THEN 1 + pick(n, 12, 12) END
    AS shipping_city_id,
  CASE WHEN pick(n, 13, 100) < 6 THEN 'cancelled' WHEN n > 199000 THEN 'pending' ELSE 'completed' END AS status,
  ['web', 'web', 'app', 'app', 'phone'][1 + pick(n, 14, 5)] AS channel,
  CASE WHEN pick(n, 15, 10) = 0 THEN ['WELCOME', 'SPRING', 'LOYAL'][1 + n % 3] END AS coupon,
  CAST(CASE WHEN shipping_city_id IS NULL THEN 0 ELSE 2.45 * pick(n, 16, 3) END AS DECIMAL(6, 2)) AS shipping_fee
FROM (
  SELECT n, n * 416 - n * n // 1995 AS second, 1 + pick(n, 9, least(19000, 4000 + second // 3900)) AS buyer
  FROM range(1, 200001) AS numbers (n)
);

-- The first of two things to find with `attribute`: in July 2024, a fault in the app cancels a quarter of its orders.
UPDATE orders SET status = 'cancelled'
WHERE channel = 'app' AND date_trunc('month', ordered_at) = DATE '2024-07-01' AND pick(order_id, 29, 4) = 0;

-- One to three lines an order. Products 241 and 242 have left the catalogue.
CREATE TABLE order_lines AS
SELECT
  order_id, line_number, product_id, quantity,
  coalesce(list_price, 9.99) AS unit_price,
  CAST(CASE WHEN coupon IS NULL THEN 0 ELSE quantity * unit_price * 0.1 END AS DECIMAL(8, 2)) AS discount
FROM (
  SELECT
    order_id, line_number, coupon,
    1 + pick(order_id * 3 + line_number, 18, 242) AS product_id,
    1 + pick(order_id * 3 + line_number, 19, 8) // 3 AS quantity
  FROM orders, range(1, 4) AS numbers (line_number)
  WHERE line_number <= 1 + pick(order_id, 17, 3)
) LEFT JOIN products USING (product_id);

-- The second: in October 2024, Cedar can't deliver, and its products are no longer offered as extras.
DELETE FROM order_lines USING orders, products
WHERE order_lines.order_id = orders.order_id AND order_lines.product_id = products.product_id
  AND brand = 'Cedar' AND date_trunc('month', ordered_at) = DATE '2024-10-01' AND line_number > 1;

CREATE TABLE returns AS
SELECT
  order_id * 10 + line_number AS return_id,
  order_id, line_number,
  CAST(ordered_at AS DATE) + CAST(3 + pick(return_id, 21, 25) AS INTEGER) AS returned_on,
  ['damaged', 'late', 'not as described', 'changed mind', NULL][1 + pick(return_id, 22, 5)] AS reason,
  CAST(quantity * unit_price - discount AS DECIMAL(8, 2)) AS refund
FROM order_lines JOIN orders USING (order_id)
WHERE status = 'completed' AND pick(order_id * 3 + line_number, 20, 100) < 4 AND returned_on < DATE '2025-01-01';

-- A third of the visits are anonymous.
CREATE TABLE visits AS
SELECT
  n AS visit_id,
  TIMESTAMP '2023-01-01' + to_seconds(n * 421 + pick(n, 23, 421)) AS visited_at,
  CASE WHEN n % 3 <> 0 THEN 1 + pick(n, 24, least(20000, 4000 + n * 421 // 3900)) END AS customer_id,
  ['search', 'search', 'social', 'email', 'direct'][1 + pick(n, 25, 5)] AS traffic_source,
  ['phone', 'phone', 'desktop', 'tablet'][1 + pick(n, 26, 4)] AS device,
  1 + pick(n, 27, 12) AS page_views
FROM range(1, 150001) AS numbers (n);

CREATE TABLE warehouses AS
SELECT * FROM (VALUES (1, 'Leipzig'), (2, 'Turin'), (3, 'Zaragoza')) AS warehouses (warehouse_id, warehouse);

-- Stock is counted on the 15th and on the last day of each month.
CREATE TABLE inventory AS
SELECT
  counted_on, warehouse_id, product_id,
  pick((product_id * 3 + warehouse_id) * 1000 + day, 28, 200) AS units_on_hand
FROM (SELECT day, DATE '2023-01-01' + CAST(day AS INTEGER) AS counted_on FROM range(731) AS numbers (day)),
  warehouses, products
WHERE day(counted_on) = 15 OR counted_on = last_day(counted_on);

DROP MACRO pick;
DROP MACRO stir;
