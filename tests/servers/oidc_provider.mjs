// node oidc_provider.mjs PACKAGE_FOLDER PORT REDIRECT_URI
// Anyone signs in with any password. The first word of their login decides what the provider says of them.
import {createRequire} from "node:module";

const [folder, port, redirectUri] = process.argv.slice(2);
const {default: Provider} = await import(createRequire(`${folder}/`).resolve("oidc-provider"));

const provider = new Provider(`http://localhost:${port}`, {
  clients: [{client_id: "toolcut", client_secret: "provider-secret", redirect_uris: [redirectUri]}],
  claims: {email: ["email", "email_verified"], profile: ["groups"]},
  pkce: {required: () => true},
  findAccount: (_, login) => ({
    accountId: login,
    claims: () => ({
      sub: login,
      email: `${login}@example.com`,
      email_verified: !login.startsWith("unverified"),
      groups: login.startsWith("outsider") ? ["operations-fans"] : ["staff", "operations"],
    }),
  }),
});
// Its development pages would load a font from the internet.
provider.use(async (context, next) => {
  await next();
  if (typeof context.body === "string") context.body = context.body.replace(/@import url\(.*?\);/g, "");
});
provider.listen(Number(port), "127.0.0.1");
