# Written and labelled by a language model, after the planner was finished.
now: "2024-03-15"
questions:
  - ask: "Can you show me sales for each category?"
    query: {metrics: [revenue], group_by: [category]}
  - ask: "How much revenue did we make in February 2024?"
    query: {metrics: [revenue], time_range: {start: "2024-02-01", end: "2024-03-01"}}
  - ask: "What's our average order value?"
    query: {metrics: [avg_order_value]}
  - ask: Give me order count and unique customers per region
    query: {metrics: [order_count, unique_customers], group_by: [region]}
  - ask: "How many orders did we get last month?"
    query: {metrics: [order_count], time_range: {start: "2024-02-01", end: "2024-03-01"}}
  - ask: "How many orders were placed in January?"
    query: {metrics: [order_count], time_range: {start: "2024-01-01", end: "2024-02-01"}}
  - ask: Break down revenue by status
    query: {metrics: [revenue], group_by: [status]}
  - ask: "Which region had the most sales?"
    query: {metrics: [revenue], group_by: [region], order_by: ["-revenue"], limit: 1}
  - ask: toys revenue by month
    query: {metrics: [revenue], group_by: ["metric_time:month"], where_sql: "category = 'toys'"}
  - ask: "revenue for non-cancelled orders by region"
    query: {metrics: [revenue], group_by: [region], where_sql: "status <> 'cancelled'"}
  - ask: Sales from customers in the west
    query: {metrics: [revenue], where_sql: "region = 'west'"}
  - ask: orders per month for books
    query: {metrics: [order_count], group_by: ["metric_time:month"], where_sql: "category = 'books'"}
  - ask: "What was the weekly revenue in February?"
    query: {metrics: [revenue], group_by: ["metric_time:week"], time_range: {start: "2024-02-01", end: "2024-03-01"}}
  - ask: revenue through January 31
    query: {metrics: [revenue], time_range: {end: "2024-02-01"}}
  - ask: sales for the past 30 days
    query: {metrics: [revenue], time_range: {start: "2024-02-14", end: "2024-03-15"}}
  - ask: Compare revenue in February with January
    query: {metrics: [revenue], time_range: {start: "2024-02-01", end: "2024-03-01"}, compare: "1 month"}
  - ask: February vs January revenue
    query: {metrics: [revenue], time_range: {start: "2024-02-01", end: "2024-03-01"}, compare: "1 month"}
  - ask: "categories where order count >= 3"
    query: {metrics: [order_count], group_by: [category], where_sql: "order_count >= 3"}
  - ask: "revenue where unit cost < 30"
    query: {metrics: [revenue], where_sql: "unit_cost < 30"}
  - ask: the 2 products with the lowest revenue
    query: {metrics: [revenue], group_by: [products.product_id], order_by: [revenue], limit: 2}
  - ask: "each category's share of sales"
    query: {metrics: [revenue, "revenue:share"], group_by: [category]}
  - ask: revenue for customer id 1
    query: {metrics: [revenue], where_sql: "orders.customer_id = 1"}
  - ask: revenue where signup date is before 2024
    query: {metrics: [revenue], where_sql: "signup_date < '2024-01-01'"}
  - ask: "revenue by customer region, highest first"
    query: {metrics: [revenue], group_by: [region], order_by: ["-revenue"]}
  - ask: completed revenue this quarter
    query: {metrics: [revenue], where_sql: "status = 'completed'", time_range: {start: "2024-01-01", end: "2024-04-01"}}
  - {ask: "What was our profit last month?", refuse: true}
  - {ask: revenue from new customers, refuse: true}
  - {ask: "How many refunds were there?", refuse: true}
  - {ask: revenue in the north, refuse: true}
  - {ask: revenue next quarter, refuse: true}
  - {ask: "Which orders shipped late?", refuse: true}
  - {ask: sales in euros, refuse: true}
  - {ask: revenue for the biggest customer by month, refuse: true}
  - {ask: ratio of revenue to order count, refuse: true}
