# aria2 has no rpc.discover, so this describes the few methods that the tests use.
openrpc: 1.3.2
info: {title: aria2, version: "1.37"}
methods:
  - name: aria2.addUri
    summary: Add a download.
    params:
      - {name: uris, required: true, schema: {type: array, items: {type: string}}}
      - {name: options, schema: {type: object, additionalProperties: {type: string}, default: {}}}
      - {name: position, schema: {type: integer}}
    result: {name: gid, schema: {type: string}}
  - name: aria2.tellStatus
    summary: Get the progress of one download.
    params:
      - {name: gid, required: true, schema: {type: string}}
    result: {name: download, schema: {type: object}}
  - name: aria2.getGlobalStat
    summary: Get the counts of downloads.
    params: []
    result: {name: counts, schema: {type: object}}
