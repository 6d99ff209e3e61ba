version: 1
source: openapi.yaml
base_url: http://127.0.0.1/library
auth:
  key: {env: LIBRARY_KEY}
include: {operations: ["*"]}
limits: {cancel_window: 0, attempts: 1}
results: {job_wait: 0}
scopes:
  desk: [list_books, create_book]
tools:
  add_title: {operation: createBook, level: 2}
  shelve:
    description: Give two books the shelf mark of a third.
    steps:
      - {id: books, operation: listBooks}
      - id: moved
        operation: updateBook
        for_each: lookup(books, 'title', args.titles)
        arguments: {id: item.id, shelf_mark: "lookup(books, 'title', args.beside).shelfMark"}
    arguments:
      titles: {type: array, items: {type: string}}
      beside: {type: string}
    result: moved[].shelfMark
  manage_book:
    actions: {change: updateBook, discard: deleteBook}
  create_book: {operation: createBook}
  delete_book: {operation: deleteBook}
