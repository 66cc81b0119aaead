version: 0.2.0.dev0
name: shop
description: A European web shop in 2023 and 2024, with its orders, returns, visits and stock.
ai_context:
  instructions: Money is in euros. Revenue leaves out cancelled orders and shipping, and is counted before refunds.
custom_extensions:
  - vendor_name: STEELYARD
    data:
      fiscal_year_start: february
      segments:
        - name: repeat_customers
          description: Customers with three or more orders.
          dataset: customers
          where: order_count >= 3
        - name: dormant_businesses
          description: Business customers who have never ordered.
          dataset: customers
          where: segment = 'business' AND order_count = 0

datasets:
  - name: orders
    description: One row for each order. A guest's order has no customer, and a collected one has no shipping city.
    source: orders
    primary_key: [order_id]
    ai_context: {synonyms: [purchases]}
    fields:
      - {name: order_id, expression: order_id, datatype: Integer}
      - name: ordered_at
        expression: ordered_at
        datatype: DateTime
        description: When the order was placed.
        ai_context: {synonyms: [order date, purchase date]}
      - {name: status, expression: status, datatype: String, description: "One of completed, pending and cancelled."}
      - name: channel
        expression: channel
        datatype: String
        description: "Where the order was placed: web, app or phone."
        ai_context: {synonyms: [sales channel]}
      - name: coupon
        expression: coupon
        datatype: String
        description: The code that took 10% off, if any.
        ai_context: {synonyms: [promo code, voucher]}
      - {name: is_guest, expression: customer_id IS NULL, datatype: Boolean, description: Placed with no account.}
      - {name: shipping_fee, expression: shipping_fee, datatype: Decimal}

  - name: order_lines
    description: One row for each product in an order. A few name products that have left the catalogue.
    source: order_lines
    primary_key: [order_id, line_number]
    ai_context: {synonyms: [line items]}
    fields:
      - {name: line_number, expression: line_number, datatype: Integer}
      - {name: quantity, expression: quantity, datatype: Integer}
      - {name: unit_price, expression: unit_price, datatype: Decimal}
      - {name: discount, expression: discount, datatype: Decimal, description: For the whole line.}
      - name: amount
        expression: quantity * unit_price - discount
        datatype: Decimal
        description: What the customer pays for the line.

  - name: returns
    description: One row for each order line that came back.
    source: returns
    primary_key: [return_id]
    unique_keys: [[order_id, line_number]]
    fields:
      - {name: return_id, expression: return_id, datatype: Integer}
      - {name: returned_on, expression: returned_on, datatype: Date, ai_context: {synonyms: [return date]}}
      - {name: reason, expression: reason, datatype: String, description: "As the customer gave it, if at all."}
      - {name: refund, expression: refund, datatype: Decimal}

  - name: visits
    description: One row for each visit to the site. An anonymous visit has no customer.
    source: visits
    primary_key: [visit_id]
    ai_context: {synonyms: [sessions, traffic]}
    fields:
      - {name: visit_id, expression: visit_id, datatype: Integer}
      - {name: visited_at, expression: visited_at, datatype: DateTime}
      - name: traffic_source
        expression: traffic_source
        datatype: String
        description: One of search, social, email and direct.
      - {name: device, expression: device, datatype: String, description: "One of phone, desktop and tablet."}
      - {name: page_views, expression: page_views, datatype: Integer}

  - name: inventory
    description: The stock of each product in each warehouse, counted on the 15th and the last day of each month.
    source: inventory
    primary_key: [counted_on, warehouse_id, product_id]
    ai_context:
      instructions: Each count is a snapshot. Counts of different days must not be added.
      synonyms: [stock]
    fields:
      - {name: counted_on, expression: counted_on, datatype: Date}
      - {name: units_on_hand, expression: units_on_hand, datatype: Integer}

  - name: customers
    description: One row for each account. Some have no region, and some have never ordered.
    source: customers
    primary_key: [customer_id]
    ai_context: {synonyms: [accounts, users]}
    fields:
      - {name: customer_id, expression: customer_id, datatype: Integer}
      - {name: customer_name, expression: customer_name, datatype: String}
      - name: region
        expression: region
        datatype: String
        description: "The sales region: north, south, east or west."
        ai_context: {synonyms: [territory]}
      - name: segment
        expression: segment
        datatype: String
        description: One of consumer, business and education.
        ai_context: {synonyms: [customer type]}
      - name: acquired_by
        expression: acquired_by
        datatype: String
        description: "How the customer found the shop: search, social, referral or direct."
        ai_context: {synonyms: [acquisition channel]}
      - {name: signed_up_at, expression: signed_up_at, datatype: DateTime, ai_context: {synonyms: [signup date]}}
      - name: first_ordered_at
        datatype: DateTime
        dimension: {is_time: true}
        description: When the customer first ordered. Group by it for cohorts.
        custom_extensions:
          - {vendor_name: STEELYARD, data: {lod: {expr: "fixed(MIN(orders.ordered_at), customers.customer_id)"}}}
    custom_extensions:
      - {vendor_name: STEELYARD, data: {time_dimension: signed_up_at}}

  - name: products
    description: One row for each product in the catalogue.
    source: products
    primary_key: [product_id]
    ai_context: {synonyms: [items, articles]}
    fields:
      - {name: product_id, expression: product_id, datatype: Integer}
      - {name: product_name, expression: product_name, datatype: String}
      - name: category
        expression: category
        datatype: String
        description: One of books, electronics, garden, kitchen, sports and toys.
        ai_context: {synonyms: [department]}
      - {name: brand, expression: brand, datatype: String}
      - {name: list_price, expression: list_price, datatype: Decimal}
      - {name: unit_cost, expression: unit_cost, datatype: Decimal}
      - name: price_band
        expression: CASE WHEN list_price < 20 THEN 'budget' WHEN list_price < 60 THEN 'standard' ELSE 'premium' END
        datatype: String
        description: Budget is under 20 euros, and premium is from 60.

  - name: product_tags
    description: The bridge between products and tags. A product has any number of tags.
    source: product_tags
    primary_key: [product_id, tag_id]

  - name: tags
    description: The labels that the site puts on products.
    source: tags
    primary_key: [tag_id]
    fields:
      - {name: tag, expression: tag, datatype: String, description: "One of bestseller, eco, gift, new and sale."}

  - name: cities
    description: Where orders are billed, and where they are shipped.
    source: cities
    primary_key: [city_id]
    ai_context:
      instructions: Name the role, as in billed_to.country or shipped_to.city.
    fields:
      - {name: city, expression: city, datatype: String}
      - {name: country, expression: country, datatype: String}

  - name: warehouses
    description: Where stock is kept.
    source: warehouses
    primary_key: [warehouse_id]
    fields:
      - {name: warehouse, expression: warehouse, datatype: String, ai_context: {synonyms: [depot]}}

relationships:
  - {name: ordered_by, from: orders, to: customers, from_columns: [customer_id], to_columns: [customer_id]}
  - {name: billed_to, from: orders, to: cities, from_columns: [billing_city_id], to_columns: [city_id]}
  - {name: shipped_to, from: orders, to: cities, from_columns: [shipping_city_id], to_columns: [city_id]}
  - {name: line_order, from: order_lines, to: orders, from_columns: [order_id], to_columns: [order_id]}
  - {name: line_product, from: order_lines, to: products, from_columns: [product_id], to_columns: [product_id]}
  - name: returned_line
    from: returns
    to: order_lines
    from_columns: [order_id, line_number]
    to_columns: [order_id, line_number]
  - {name: visited_by, from: visits, to: customers, from_columns: [customer_id], to_columns: [customer_id]}
  - {name: stocked_product, from: inventory, to: products, from_columns: [product_id], to_columns: [product_id]}
  - {name: stocked_in, from: inventory, to: warehouses, from_columns: [warehouse_id], to_columns: [warehouse_id]}
  - {name: tagged_product, from: product_tags, to: products, from_columns: [product_id], to_columns: [product_id]}
  - {name: tagged_with, from: product_tags, to: tags, from_columns: [tag_id], to_columns: [tag_id]}

metrics:
  - name: revenue
    description: What customers pay for goods, after discounts and before refunds. Cancelled orders are left out.
    expression: SUM(order_lines.amount) FILTER (WHERE orders.status <> 'cancelled')
    ai_context:
      instructions: Use net_revenue where the question is about what the shop keeps.
      synonyms: [sales, turnover]
      examples: [Revenue by category last quarter]
    custom_extensions: &by_order_time
      - {vendor_name: STEELYARD, data: {time_dimension: orders.ordered_at}}

  - name: units_sold
    description: How many units were ordered. Cancelled orders are left out.
    expression: SUM(order_lines.quantity) FILTER (WHERE orders.status <> 'cancelled')
    ai_context: {synonyms: [volume, quantity sold]}
    custom_extensions: *by_order_time

  - name: cost_of_goods
    description: What the units sold cost the shop. Products that have left the catalogue have no cost.
    expression: SUM(order_lines.quantity * products.unit_cost) FILTER (WHERE orders.status <> 'cancelled')
    ai_context: {synonyms: [COGS]}
    custom_extensions: *by_order_time

  - name: gross_profit
    description: Revenue less the cost of goods.
    expression: revenue - cost_of_goods
    ai_context: {synonyms: [profit]}

  - name: gross_margin
    description: Gross profit as a fraction of revenue.
    expression: gross_profit / revenue
    ai_context: {synonyms: [margin]}

  - name: order_count
    description: How many orders were placed, cancelled ones too.
    expression: COUNT(orders.order_id)
    ai_context: {synonyms: [orders placed, number of orders]}

  - name: cancelled_orders
    description: How many orders were cancelled.
    expression: COUNT(orders.order_id) FILTER (WHERE orders.status = 'cancelled')
    ai_context: {synonyms: [cancellations]}

  - name: cancellation_rate
    description: The fraction of orders that were cancelled.
    expression: cancelled_orders / order_count
    custom_extensions:
      - vendor_name: STEELYARD
        data:
          caveats: [{note: A fault in the app cancelled some orders., start: 2024-07-01, end: 2024-08-01}]

  - name: avg_order_value
    description: Revenue for each order that wasn't cancelled.
    expression: revenue / (order_count - cancelled_orders)
    ai_context: {synonyms: [AOV, basket size]}

  - name: shipping_revenue
    description: Shipping fees. Cancelled orders are left out.
    expression: SUM(orders.shipping_fee) FILTER (WHERE orders.status <> 'cancelled')

  - name: buyers
    description: How many different customers placed an order. Guests aren't counted.
    expression: COUNT(DISTINCT orders.customer_id)
    ai_context:
      instructions: A distinct count. The buyers of two periods don't add up.
      synonyms: [active customers, unique customers]

  - name: refunds
    description: Money paid back, dated by the return.
    expression: SUM(returns.refund)
    ai_context: {synonyms: [money returned]}

  - name: return_count
    description: How many order lines came back.
    expression: COUNT(returns.return_id)

  - name: net_revenue
    description: Revenue less refunds. A refund counts in the period of the return, not of the order.
    expression: COALESCE(revenue, 0) - COALESCE(refunds, 0)
    ai_context: {synonyms: [net sales]}

  - name: refund_rate
    description: Refunds as a fraction of revenue.
    expression: refunds / revenue

  - name: signups
    description: How many accounts were opened. With no time range, that is every customer.
    expression: COUNT(customers.customer_id)
    ai_context: {synonyms: [new customers, registrations]}

  - name: visit_count
    description: How many visits the site had, anonymous ones too.
    expression: COUNT(visits.visit_id)
    ai_context: {synonyms: [sessions, traffic]}

  - name: pages_per_visit
    description: The mean number of pages seen in a visit.
    expression: AVG(visits.page_views)

  - name: product_count
    description: How many products are in the catalogue.
    expression: COUNT(products.product_id)

  - name: avg_stock
    description: The units on hand, averaged over the days on which stock was counted.
    expression: SUM(inventory.units_on_hand) / COUNT(DISTINCT inventory.counted_on)
    ai_context: {synonyms: [average inventory]}

  - name: closing_stock
    description: The units on hand at the last count of the period.
    expression: SUM(inventory.units_on_hand)
    ai_context: {synonyms: [stock level, inventory]}
    custom_extensions:
      - {vendor_name: STEELYARD, data: {balance: {at: closing, per: [inventory.warehouse_id, inventory.product_id]}}}

  - name: revenue_growth
    description: The change in revenue from the month before, as a fraction.
    expression: revenue
    ai_context: {synonyms: [month over month growth]}
    custom_extensions:
      - {vendor_name: STEELYARD, data: {window: {type: pop, offset: 1 month}}}

  - name: revenue_fiscal_ytd
    description: Revenue so far in the fiscal year, which starts in February.
    expression: revenue
    custom_extensions:
      - {vendor_name: STEELYARD, data: {window: {type: cumulative, function: sum, reset: fiscal_year}}}

  - name: revenue_rolling_avg
    description: The mean revenue of this period and the six before it.
    expression: revenue
    custom_extensions:
      - {vendor_name: STEELYARD, data: {window: {type: rolling, function: avg, periods: 7}}}

  - name: revenue_mtd
    description: Revenue so far in the month.
    expression: revenue
    ai_context: {synonyms: [month to date]}
    custom_extensions:
      - {vendor_name: STEELYARD, data: {to_date: month}}

  - name: revenue_mtd_before
    description: Revenue on the same days of the month before.
    expression: revenue
    custom_extensions:
      - {vendor_name: STEELYARD, data: {to_date: month, offset: 1 month}}

  - name: revenue_share
    description: The fraction of its period's revenue that a group has.
    expression: revenue
    custom_extensions:
      - {vendor_name: STEELYARD, data: {share: {within: [metric_time]}}}

  - name: revenue_rank
    description: The place of a group by revenue, from 1.
    expression: revenue
    custom_extensions:
      - {vendor_name: STEELYARD, data: {window: {rank: {function: rank}}}}

  - name: active_buyers_30d
    description: How many different customers ordered in the 30 days up to the end of the period.
    expression: buyers
    custom_extensions:
      - {vendor_name: STEELYARD, data: {trailing: 30 days}}

  - name: visit_conversion
    description: The fraction of visits after which the customer ordered within seven days.
    expression: visit_count
    ai_context: {synonyms: [conversion rate]}
    custom_extensions:
      - {vendor_name: STEELYARD, data: {conversion: {to: order_count, entity: customers, within: 7 days}}}
