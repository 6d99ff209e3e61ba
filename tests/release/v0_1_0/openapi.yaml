openapi: 3.1.0
info: {title: Library, version: "1"}
security: [{key: []}]
components:
  securitySchemes:
    key: {type: apiKey, in: header, name: X-Key}
  parameters:
    id: {name: id, in: path, required: true, schema: {type: integer}}
  schemas:
    Book:
      type: object
      properties:
        id: {type: integer}
        title: {type: string}
        shelfMark: {type: [string, "null"]}
        blurb: {type: string}
  responses:
    Book:
      description: A book
      content: {application/json: {schema: {$ref: "#/components/schemas/Book"}}}
  requestBodies:
    Book:
      required: true
      content:
        application/json:
          schema: {type: object, properties: {title: {type: string}, shelfMark: {type: [string, "null"]}}}
paths:
  /books:
    get:
      operationId: listBooks
      summary: List books
      parameters:
        - {name: offset, in: query, schema: {type: integer}}
        - {name: limit, in: query, schema: {type: integer}}
      responses:
        "200":
          description: A page
          content:
            application/json:
              schema:
                type: object
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/Book"}}
                  total: {type: integer}
    post:
      operationId: createBook
      summary: Create a book
      requestBody: {$ref: "#/components/requestBodies/Book"}
      responses: {"200": {$ref: "#/components/responses/Book"}}
  /books/{id}:
    parameters: [{$ref: "#/components/parameters/id"}]
    get:
      operationId: getBook
      summary: Get a book
      responses: {"200": {$ref: "#/components/responses/Book"}}
    patch:
      operationId: updateBook
      summary: Update a book
      requestBody: {$ref: "#/components/requestBodies/Book"}
      responses: {"200": {$ref: "#/components/responses/Book"}}
    delete:
      operationId: deleteBook
      summary: Delete a book
      responses: {"204": {description: Gone}}
  /books/{id}/rebind:
    parameters: [{$ref: "#/components/parameters/id"}]
    post:
      operationId: rebindBook
      responses: {"200": {$ref: "#/components/responses/Book"}}
  /exports:
    post:
      operationId: createExport
      responses: {"202": {description: Started}}
  /tokens:
    post:
      operationId: createToken
      responses: {"200": {description: A new token}}
