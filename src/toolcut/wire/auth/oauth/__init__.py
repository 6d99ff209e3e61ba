"""OAuth2: finding the provider, signing in, and keeping access tokens fresh."""
