# Answer customers' billing questions on Stripe: look up payments, refund them, resend invoices.
# Set STRIPE_API_KEY, and STRIPE_DESCRIPTION to the path or URL of the description for your account's API version.
version: 1
source: ${STRIPE_DESCRIPTION}
base_url: https://api.stripe.com
auth:
  bearerAuth: {env: STRIPE_API_KEY}
idempotency_header: Idempotency-Key   # Stripe takes it, though its description does not say so.
terms: {customer: customer_id, charge: charge_id, invoice: invoice_id, subscription_exposed_id: subscription_id}
arguments:
  expand: {hidden: true}

# Stripe counts in the currency's smallest unit and in Unix seconds. The model sees 12.5 USD and ISO 8601 times.
# Check `minor_units` if you charge in a currency that Stripe counts differently from ISO 4217, such as ISK or UGX.
results:
  money:
    amount: &money {minor_units: iso, currency_field: currency}
    amount_refunded: *money
    amount_due: *money
    amount_paid: *money
  times: {created: seconds, due_date: seconds, current_period_end: seconds}

tools:
  find_customers:
    operation: GetCustomers
    description: Find customers by their exact email address.
    use_when: Someone writes in and you need their customer id.
    not_for: {list_charges: you already have the customer id}
    only_listed_arguments: true
    arguments:
      email: {required: true}
    fields: [id, name, email, delinquent, created]

  list_charges:
    operation: GetCharges
    description: List a customer's payments, newest first.
    use_when: Someone asks what they were charged, or you need a charge id.
    not_for: {get_charge: you already know the charge id}
    only_listed_arguments: true
    arguments:
      customer_id: {required: true, description: From find_customers.}
    fields: [id, amount, amount_refunded, status, description, created]
  get_charge:
    operation: GetChargesCharge
    description: Read one payment, with its receipt and the reason if it failed.
    use_when: Someone asks why a payment failed, or wants its receipt.
    not_for: {list_charges: you have no charge id}
    arguments:
      charge_id: {description: From list_charges.}
    fields: [id, amount, amount_refunded, status, disputed, failure_message, receipt_url, customer, created]
  # The charge is read first, so that a disputed one is never paid back twice.
  refund_charge:
    description: Give back all that is left of a payment.
    use_when: A customer should get their money back.
    not_for: {cancel_subscription: only future payments should stop}
    level: 4
    arguments:
      charge_id: {description: From list_charges.}
      reason: {enum: [duplicate, requested_by_customer], required: true, description: Why it is refunded.}
    steps:
      - id: charge
        operation: GetChargesCharge
        arguments: {charge_id: args.charge_id}
        expect:
          "!(charge.disputed)": This payment is disputed. Settle the dispute; a refund could pay it back twice.
      - operation: PostRefunds
        arguments: {charge_id: args.charge_id, reason: args.reason}
    fields: [id, amount, status]

  list_invoices:
    operation: GetInvoices
    description: List a customer's invoices, newest first.
    use_when: Someone asks what they owe, or for a copy of a bill.
    not_for: {list_charges: they ask about a payment}
    only_listed_arguments: true
    arguments:
      customer_id: {required: true, description: From find_customers.}
      status: {description: Only invoices in this state.}
    fields: [id, number, status, amount_due, amount_paid, due_date, hosted_invoice_url]
  send_invoice:
    operation: PostInvoicesInvoiceSend
    description: Email an invoice to its customer.
    use_when: A customer did not get an invoice, or lost it.
    not_for: {list_invoices: a link to it is enough}
    level: 4
    arguments:
      invoice_id: {description: From list_invoices.}
    fields: [id, number, status, customer_email]

  list_subscriptions:
    operation: GetSubscriptions
    description: List a customer's subscriptions that have not been canceled.
    use_when: Someone asks when they renew, or you need a subscription id.
    not_for: {list_invoices: they ask about a bill}
    only_listed_arguments: true
    arguments:
      customer_id: {required: true, description: From find_customers.}
    fields: [id, status, cancel_at_period_end, current_period_end]
  cancel_subscription:
    operation: PostSubscriptionsSubscriptionExposedId
    description: Let a subscription end when the period that is paid for does.
    use_when: A customer wants no further renewals.
    not_for: {refund_charge: they want money back}
    level: 4
    only_listed_arguments: true
    arguments:
      subscription_id: {description: From list_subscriptions.}
      cancel_at_period_end: {value: true}
    fields: [id, status, cancel_at_period_end, current_period_end]
