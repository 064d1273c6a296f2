# A project that a team keeps in git. It holds no local paths: each teammate's
# `pulse setup --directory` finds the clones by their remotes.
version: 1
id: shop
repos:
  - name: api
    remote: https://example.com/shop/api.git
    purpose: Takes orders, and is the only service that writes to the database.
    tags: [orders]
    mandatory: true
  - name: web
    remote: https://example.com/shop/web.git
    purpose: The storefront.
settings:
  contextTokens: 1000
