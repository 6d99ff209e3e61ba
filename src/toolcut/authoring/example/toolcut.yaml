source: ./openapi.yaml
auth:
  shopKey: {env: TEASHOP_KEY}
scripts: true
tools:
  find_orders:
    operation: listOrders
    use_when: Someone describes an order but gives no id.
    not_for: {get_order: you already know the id}
    arguments:
      query: {from: q}
    fields: [id, status, totalCents, customer.name]
  get_order:
    operation: getOrder
    use_when: You need the lines, the note or the customer of one order.
    not_for: {find_orders: you have no id}
  update_order:
    operation: updateOrder
    use_when: An order's status, note or gift wrap should change.
    not_for: {refund_order: money should go back}
    level: 3
  refund_order:
    operation: refundOrder
    use_when: A customer should get money back.
    not_for: {delete_order: the order should disappear}
    level: 4
  delete_order:
    operation: deleteOrder
    use_when: An order was entered by mistake.
    not_for: {refund_order: the customer has paid and wants the money back}
    level: 5
