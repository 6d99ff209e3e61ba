"""Each rule that only one vendor's APIs need, with an example. Each has a test case of its name.

Names of fields are in snake_case, which is how they are compared, unless the example shows the same spelling.
"""

# Paging

ALGOLIA_TOTAL = "nb_hits"
"""`{"hits": [...], "nbHits": 12}`"""

ALGOLIA_PAGE_COUNT = "nb_pages"
"""`{"hits": [...], "page": 0, "nbPages": 2}`"""

AZURE_COSMOS_TOKEN_HEADER = "ms_continuation"
"""`x-ms-continuation: TOKEN`, in the reply and in the next request."""

DYNAMODB_NEXT_KEY = "last_evaluated_key"
"""`{"Items": [...], "LastEvaluatedKey": {"pk": {"S": "b"}}}`: a token that is an object."""

DYNAMODB_START_KEY = "exclusive_start_key"
"""`{"ExclusiveStartKey": {"pk": {"S": "b"}}}` sends that token back."""

ELASTICSEARCH_TOTAL_KEY = "value"
"""`{"hits": {"total": {"value": 12}, "hits": [...]}}`"""

KUBERNETES_TOKEN = "continue"
"""`{"items": [...], "metadata": {"continue": "TOKEN"}}`, sent back as `?continue=TOKEN`."""

MATRIX_TOKEN = "next_batch"
"""`{"chunk": [...], "next_batch": "TOKEN"}`"""

ODATA_NEXT_LINK = "odata_next_link"
"""`{"value": [...], "@odata.nextLink": "https://..."}`"""

ODATA_TOTAL = "odata_count"
"""`{"value": [...], "@odata.count": 12}`"""

ODATA_2_WRAPPER = "d"
"""`{"d": {"results": [...]}}`"""

ORACLE_HEADER_PREFIX = "opc_"
"""`opc-next-page: TOKEN`"""

PIPEDRIVE_HAS_MORE = "more_items_in_collection"
"""`{"data": [...], "pagination": {"more_items_in_collection": false}}`"""

SALESFORCE_LAST_PAGE = "done"
"""`{"records": [...], "totalSize": 12, "done": true}`"""

SENTRY_EMPTY_PAGE = 'results="false"'
"""`Link: <...>; rel="next"; results="false"`: the last page has a next link too."""

SOLR_TOTAL = "num_found"
"""`{"response": {"numFound": 12, "docs": [...]}}`"""

WORDPRESS_HEADER_PREFIX = "wp_"
"""`X-WP-Total: 12`"""

# Fields

ATLASSIAN_BOOKKEEPING = ("expand", "expandable")
"""`{"expand": "names,schema", "_expandable": {...}}`"""

ATLASSIAN_USER_ID = "account_id"
"""`{"assignee": {"accountId": "5b10a", "displayName": "Ada"}}`: a user has no `id`."""

GITHUB_BOOKKEEPING = ("(.+_)?node_id", "gravatar_id")
"""`{"id": 7, "node_id": "MDU6SXNzdWUx", "gravatar_id": "8c1f"}`"""

KUBERNETES_BOOKKEEPING = ("managed_fields", "self_link")
"""`{"metadata": {"managedFields": [...], "selfLink": "..."}}`"""

ODATA_BOOKKEEPING = ("odata_etag", "odata_context", "odata_id", "odata_edit_link")
"""`{"@odata.context": "...", "@odata.etag": "..."}`"""

SLACK_PICTURE = r"image_\d+"
"""`{"profile": {"image_48": "https://..."}}`"""

# Jobs

AZURE_JOB_HEADERS = ("azure-asyncoperation", "operation-location")
"""`202` with `Operation-Location: URL`. A `Location` beside it is then the job's result."""

AZURE_JOB_RESULT_LINK = "resource_location"
"""`{"status": "Succeeded", "resourceLocation": "https://..."}`"""

GOOGLE_JOB_DONE = "done"
"""`{"done": true, "error": {...}}`: a long-running operation has no status word."""

# Errors

ATLASSIAN_ERROR_LIST = "errorMessages"
"""`{"errorMessages": ["No such project."]}`"""

AWS_ERROR_CODE = "__type"
"""`400` with `{"__type": "ThrottlingException"}`"""

AWS_ERROR_HEADER = "x-amzn-errortype"
"""`400` with `x-amzn-ErrorType: ThrottlingException:http://...`"""

AWS_THROTTLED = (
    "Throttling Throttled RequestThrottled EC2Throttled TooManyRequests ProvisionedThroughputExceeded SlowDown"
    " LimitExceededException RequestLimitExceeded BandwidthLimitExceeded PriorRequestNotComplete TransactionInProgress"
)
"""`503` with `<Error><Code>SlowDown</Code></Error>`. A code may end in `Exception` too.

IAM's plain `LimitExceeded` is a quota, which no waiting mends.
"""

AWS_KEYS_REFUSED = (
    "ExpiredToken RequestExpired InvalidToken TokenRefreshRequired InvalidClientTokenId UnrecognizedClient"
    " InvalidAccessKeyId AuthFailure SignatureDoesNotMatch InvalidSignature IncompleteSignature"
)
"""`400` with `{"__type": "ExpiredTokenException"}`"""

AWS_REQUEST_ID_HEADER = "x-amz-request-id"
"""S3 sends `200` before it is done, and then an `<Error>` or nothing. A stored file has an ETag beside this."""

GITHUB_SECONDARY_LIMIT = "secondary rate limit"
"""`403` with these words and no time to wait, which then is a minute."""

ODATA_2_MESSAGE_KEYS = frozenset({"lang", "value"})
"""`{"error": {"message": {"lang": "en", "value": "No such order."}}}`"""

STRIPE_RETRY_HEADER = "stripe-should-retry"
"""`500` with `Stripe-Should-Retry: false`"""

# Secrets and requests

AWS_KEY_ID_PREFIX = "AKIA"
"""`{"key": "AKIA..."}` only names an access key, so it is no secret in a reply."""

AWS_SIGNED_LINK_TOKEN = "x-amz-security-token"
"""In lower case. It is part of a presigned link, and opens nothing else without the secret key."""

ODATA_PARTIAL_UPDATE = "MERGE"
"""The method that OData before version 4, and so SharePoint, has in place of PATCH."""

GOOGLE_DEVICE_PAGE = "verification_url"
"""`{"device_code": "...", "verification_url": "https://..."}`, where RFC 8628 says `verification_uri`."""

PAYPAL_IDEMPOTENCY_HEADER = "paypalrequestid"
"""`PayPal-Request-Id: KEY`, compared without its hyphens."""

STRIPE_CARD_KEYS = frozenset({"cvc", "exp_month"})
"""`{"number": "4242...", "exp_month": 7}`: beside one of these, `number` is a card's."""
