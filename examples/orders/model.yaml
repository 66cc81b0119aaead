version: 0.2.0.dev0
name: orders
description: Six orders, small enough to check every answer by hand.

datasets:
  - name: orders
    description: One row for each order.
    source: orders
    primary_key: [order_id]
    fields:
      - {name: order_id, expression: order_id, datatype: Integer}
      - {name: customer_id, expression: customer_id, datatype: Integer}
      - {name: product_id, expression: product_id, datatype: Integer}
      - {name: order_date, expression: order_date, datatype: Date}
      - {name: status, expression: status, datatype: String, description: Either completed or cancelled.}
      - {name: amount, expression: amount, datatype: Integer}

  - name: customers
    description: One row for each customer.
    source: customers
    primary_key: [customer_id]
    fields:
      - {name: customer_id, expression: customer_id, datatype: Integer}
      - {name: region, expression: region, datatype: String}
      - {name: signup_date, expression: signup_date, datatype: Date}

  - name: products
    description: One row for each product.
    source: products
    primary_key: [product_id]
    fields:
      - {name: product_id, expression: product_id, datatype: Integer}
      - {name: category, expression: category, datatype: String}
      - {name: unit_cost, expression: unit_cost, datatype: Integer}

relationships:
  - {name: orders_to_customers, from: orders, to: customers, from_columns: [customer_id], to_columns: [customer_id]}
  - {name: orders_to_products, from: orders, to: products, from_columns: [product_id], to_columns: [product_id]}

metrics:
  - name: revenue
    description: The sum of order amounts, whatever their status.
    expression: SUM(orders.amount)
    ai_context:
      synonyms: [sales]

  - name: order_count
    description: How many orders were placed.
    expression: COUNT(orders.order_id)

  - name: unique_customers
    description: How many different customers placed an order.
    expression: COUNT(DISTINCT orders.customer_id)

  - name: avg_order_value
    description: Revenue for each order.
    expression: revenue / order_count

  - name: total_margin
    description: Revenue less the unit cost of each product, counted once.
    expression: SUM(orders.amount) - SUM(products.unit_cost)
