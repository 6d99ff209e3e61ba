openapi: 3.1.0
info:
  title: Teashop
  version: "1"
  description: Orders of a small tea shop. toolcut's demo and examples run against it.
security:
  - shopKey: []
paths:
  /orders:
    get:
      operationId: listOrders
      summary: List orders
      description: Lists orders, newest first.
      tags: [orders]
      parameters:
        - {name: q, in: query, description: Words from the customer's name or the order's note., schema: {type: string}}
        - {name: status, in: query, description: Only orders in this state., schema: {$ref: "#/components/schemas/Status"}}
        - {name: page, in: query, description: "Page number, from 1.", schema: {type: integer, minimum: 1, default: 1}}
        - {name: per_page, in: query, description: Orders on a page., schema: {type: integer, minimum: 1, maximum: 50, default: 20}}
      responses:
        "200":
          description: One page of orders.
          headers:
            Link: {description: The next page., schema: {type: string}}
            X-Total-Count: {description: Orders on all pages., schema: {type: integer}}
          content:
            application/json:
              schema: {type: array, items: {$ref: "#/components/schemas/Order"}}
  /orders/{orderId}:
    parameters:
      - $ref: "#/components/parameters/orderId"
    get:
      operationId: getOrder
      summary: Get an order
      description: Gives one order with its customer and lines.
      tags: [orders]
      responses:
        "200": {$ref: "#/components/responses/Order"}
        "404": {description: No order has this id.}
    patch:
      operationId: updateOrder
      summary: Update an order
      description: Changes the fields that are given and leaves the others alone.
      tags: [orders]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                status: {$ref: "#/components/schemas/Status"}
                note: {type: [string, "null"], description: A note for the packers. Null clears it.}
                giftWrap: {type: boolean, description: Whether to wrap the parcel as a gift.}
      responses:
        "200": {$ref: "#/components/responses/Order"}
        "404": {description: No order has this id.}
    delete:
      operationId: deleteOrder
      summary: Delete an order
      description: Deletes an order for good. This cannot be undone.
      tags: [orders]
      responses:
        "204": {description: Deleted.}
        "404": {description: No order has this id.}
  /orders/{orderId}/refunds:
    parameters:
      - $ref: "#/components/parameters/orderId"
    post:
      operationId: refundOrder
      summary: Refund an order
      description: Pays an amount back to the customer.
      tags: [payments]
      parameters:
        - {name: Idempotency-Key, in: header, schema: {type: string}}
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [amountCents]
              properties:
                amountCents: {type: integer, minimum: 1, description: The amount in euro cents.}
      responses:
        "201":
          description: The refund.
          content:
            application/json:
              schema:
                type: object
                properties: {id: {type: integer}, orderId: {type: integer}, amountCents: {type: integer}}
        "404": {description: No order has this id.}
components:
  securitySchemes:
    shopKey: {type: apiKey, in: header, name: X-Shop-Key}
  parameters:
    orderId: {name: orderId, in: path, required: true, description: The order's id., schema: {type: integer}}
  responses:
    Order:
      description: The order.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Order"}
  schemas:
    Status: {type: string, description: Where the order stands., enum: [paid, packed, shipped]}
    Order:
      type: object
      properties:
        id: {type: integer}
        url: {type: string, format: uri}
        refundsUrl: {type: string, format: uri}
        etag: {type: string}
        status: {$ref: "#/components/schemas/Status"}
        note: {type: [string, "null"]}
        giftWrap: {type: boolean}
        currency: {type: string}
        totalCents: {type: integer}
        createdAt: {type: string, format: date-time}
        customer:
          type: object
          properties:
            id: {type: integer}
            url: {type: string, format: uri}
            name: {type: string}
            email: {type: string, format: email}
            avatarUrl: {type: string, format: uri}
            ordersUrl: {type: string, format: uri}
            locale: {type: string}
            newsletter: {type: boolean}
            createdAt: {type: string, format: date-time}
        lines:
          type: array
          items:
            type: object
            properties: {tea: {type: string}, grams: {type: integer}}
