description: The mean value of an order, by region
parameters:
  orders: { type: file }
steps:
  - read:
      path: ${{ params.orders }}
      columns: { price: number, quantity: integer }
  - filter: row.quantity > 2
  - set:
      total: ${{ row.price * row.quantity }}
  - aggregate:
      by: region
      fields:
        total_mean: { mean: total }
