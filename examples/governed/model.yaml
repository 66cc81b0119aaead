version: 0.2.0.dev0
name: governed_orders
description: The orders example, where each caller sees their own regions and only finance sees costs.

datasets:
  - name: orders
    source: orders
    primary_key: [order_id]
    fields:
      - {name: order_id, expression: order_id, datatype: Integer}
      - {name: order_date, expression: order_date, datatype: Date}
      - {name: status, expression: status, datatype: String}
      - {name: amount, expression: amount, datatype: Integer}

  - name: customers
    source: customers
    primary_key: [customer_id]
    fields:
      - {name: customer_id, expression: customer_id, datatype: Integer}
      - {name: region, expression: region, datatype: String}
    custom_extensions:
      - vendor_name: STEELYARD
        data: |
          {"policies": [{"name": "own_regions", "rows": "region IN (:regions)", "exempt_roles": ["finance"]}]}

  - name: products
    source: products
    primary_key: [product_id]
    fields:
      - {name: category, expression: category, datatype: String}
      - name: unit_cost
        expression: unit_cost
        datatype: Integer
        custom_extensions:
          - {vendor_name: STEELYARD, data: '{"visible_to": ["finance"]}'}

relationships:
  - {name: orders_to_customers, from: orders, to: customers, from_columns: [customer_id], to_columns: [customer_id]}
  - {name: orders_to_products, from: orders, to: products, from_columns: [product_id], to_columns: [product_id]}

metrics:
  - name: revenue
    expression: SUM(orders.amount)

  # It reads a hidden field, so it is hidden too.
  - name: total_margin
    expression: SUM(orders.amount) - SUM(products.unit_cost)
