// Reads bracketed queries and forms with qs, and validates them against an OpenAPI description with Ajv.
// Standard input lists {route, query, body}; standard output has an objection, or null, for each.
const fs = require("fs");
const qs = require("qs");
const Ajv = require("ajv");

const description = JSON.parse(fs.readFileSync(process.argv[2]));
const ajv = new Ajv({ strict: false, coerceTypes: true, validateFormats: false, validateSchema: false, logger: false });

function objection(text, schema) {
  return ajv.validate(schema, qs.parse(text, { depth: 20 })) ? null : `invalid: ${ajv.errorsText()}`;
}

function judge({ route, query, body }) {
  const [method, path] = route.split(" ");
  const operation = description.paths[path][method.toLowerCase()];
  const parameters = (operation.parameters || []).filter((each) => each.in === "query");
  operation.query ??= {
    type: "object",
    properties: Object.fromEntries(parameters.map((each) => [each.name, each.schema])),
    required: parameters.filter((each) => each.required).map((each) => each.name),
    additionalProperties: false,
  };
  const isChecked = body || operation.requestBody?.required;
  const form = isChecked && operation.requestBody.content["application/x-www-form-urlencoded"].schema;
  return objection(query, operation.query) || (form ? objection(body, form) : null);
}

console.log(JSON.stringify(JSON.parse(fs.readFileSync(0)).map(judge)));
