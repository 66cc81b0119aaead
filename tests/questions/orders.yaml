# Written and labelled by a language model.
now: "2024-03-15"
questions:
  - ask: revenue
    query: {metrics: [revenue]}
  - ask: "What is revenue by order status?"
    query: {metrics: [revenue], group_by: [status]}
  - ask: total sales
    query: {metrics: [revenue]}
  - ask: sales by region
    query: {metrics: [revenue], group_by: [region]}
  - ask: revenue and order count by category
    query: {metrics: [revenue, order_count], group_by: [category]}
  - ask: revenue by region and category
    query: {metrics: [revenue], group_by: [region, category]}
  - ask: monthly revenue
    query: {metrics: [revenue], group_by: ["metric_time:month"]}
  - ask: revenue per week
    query: {metrics: [revenue], group_by: ["metric_time:week"]}
  - ask: revenue last month
    query: {metrics: [revenue], time_range: {start: "2024-02-01", end: "2024-03-01"}}
  - ask: revenue this month
    query: {metrics: [revenue], time_range: {start: "2024-03-01", end: "2024-04-01"}}
  - ask: revenue in January
    query: {metrics: [revenue], time_range: {start: "2024-01-01", end: "2024-02-01"}}
  - ask: revenue in Q1 2024
    query: {metrics: [revenue], time_range: {start: "2024-01-01", end: "2024-04-01"}}
  - ask: revenue since February 2024
    query: {metrics: [revenue], time_range: {start: "2024-02-01"}}
  - ask: revenue before February
    query: {metrics: [revenue], time_range: {end: "2024-02-01"}}
  - ask: "revenue on 2024-02-10"
    query: {metrics: [revenue], time_range: {start: "2024-02-10", end: "2024-02-11"}}
  - ask: "revenue from January 5 to February 10, 2024"
    query: {metrics: [revenue], time_range: {start: "2024-01-05", end: "2024-02-11"}}
  - ask: revenue between January and February
    query: {metrics: [revenue], time_range: {start: "2024-01-01", end: "2024-03-01"}}
  - ask: revenue year to date
    query: {metrics: [revenue], time_range: {start: "2024-01-01", end: "2024-03-16"}}
  - ask: revenue in the last 2 months
    query: {metrics: [revenue], time_range: {start: "2024-01-01", end: "2024-03-01"}}
  - ask: how many orders
    query: {metrics: [order_count]}
  - ask: how many orders were cancelled
    query: {metrics: [order_count], where_sql: "status = 'cancelled'"}
  - ask: number of completed orders by region
    query: {metrics: [order_count], group_by: [region], where_sql: "status = 'completed'"}
  - ask: revenue from completed orders
    query: {metrics: [revenue], where_sql: "status = 'completed'"}
  - ask: revenue excluding cancelled orders
    query: {metrics: [revenue], where_sql: "status <> 'cancelled'"}
  - ask: revenue in the east region
    query: {metrics: [revenue], where_sql: "region = 'east'"}
  - ask: revenue for books in the west
    query: {metrics: [revenue], where_sql: "category = 'books' AND region = 'west'"}
  - ask: revenue where status is not cancelled
    query: {metrics: [revenue], where_sql: "status <> 'cancelled'"}
  - ask: revenue where amount is over 75
    query: {metrics: [revenue], where_sql: "amount > 75"}
  - ask: order count where amount between 50 and 100
    query: {metrics: [order_count], where_sql: amount BETWEEN 50 AND 100}
  - ask: regions with revenue over 200
    query: {metrics: [revenue], group_by: [region], where_sql: "revenue > 200"}
  - ask: top 2 customers by revenue
    query: {metrics: [revenue], group_by: [customers.customer_id], order_by: ["-revenue"], limit: 2}
  - ask: which category has the highest revenue
    query: {metrics: [revenue], group_by: [category], order_by: ["-revenue"], limit: 1}
  - ask: bottom 1 region by sales
    query: {metrics: [revenue], group_by: [region], order_by: [revenue], limit: 1}
  - ask: average order value by region
    query: {metrics: [avg_order_value], group_by: [region]}
  - ask: unique customers by month
    query: {metrics: [unique_customers], group_by: ["metric_time:month"]}
  - ask: revenu by region
    query: {metrics: [revenue], group_by: [region]}
  - ask: revenue by catgory
    query: {metrics: [revenue], group_by: [category]}
  - ask: revenue last month vs the previous month
    query: {metrics: [revenue], time_range: {start: "2024-02-01", end: "2024-03-01"}, compare: "1 month"}
  - ask: revenue month over month
    query: {metrics: [revenue], group_by: ["metric_time:month"], compare: "1 month"}
  - ask: cumulative revenue by month
    query: {metrics: [revenue, "revenue:running_total"], group_by: ["metric_time:month"]}
  - ask: share of revenue by region
    query: {metrics: [revenue, "revenue:share"], group_by: [region]}
  - ask: east vs west revenue
    query: {metrics: [revenue], group_by: [region]}
  - ask: total margin
    query: {metrics: [total_margin]}
  - ask: revenue by region sorted by revenue descending
    query: {metrics: [revenue], group_by: [region], order_by: ["-revenue"]}
  - ask: list regions
    query: {group_by: [region]}
  - {ask: revenue from wholesale orders, refuse: true}
  - {ask: revenue by salesperson, refuse: true}
  - {ask: what is the weather tomorrow, refuse: true}
  - {ask: forecast revenue next month, refuse: true}
  - {ask: why did revenue fall, refuse: true}
  - {ask: median revenue, refuse: true}
  - {ask: "revenue on 02/03/2024", refuse: true}
  - {ask: revenue and completed orders, refuse: true}
  - {ask: revenue in January and orders in February, refuse: true}
  - {ask: revenue for east or books, refuse: true}
  - {ask: top 2 categories by revenue in each region, refuse: true}
  - {ask: average revenue by region, refuse: true}
  - {ask: revenue from customers with more than 2 orders, refuse: true}
  - {ask: revenue by, refuse: true}
  - {ask: last month, refuse: true}
  - ask: may I see revenue by region
    query: {metrics: [revenue], group_by: [region]}
  - ask: revenue over the last 2 months
    query: {metrics: [revenue], time_range: {start: "2024-01-01", end: "2024-03-01"}}
  - ask: "revenue by region, excluding cancelled orders"
    query: {metrics: [revenue], group_by: [region], where_sql: "status <> 'cancelled'"}
  - ask: orders.status by revenue
    query: {metrics: [revenue], group_by: [status], order_by: ["-revenue"]}
  - ask: revenue by customers.region
    query: {metrics: [revenue], group_by: [region]}
  - {ask: revenue for books and orders, refuse: true}
  - {ask: revenue by region and orders, refuse: true}
  - {ask: revenue by region over 2024, refuse: true}
