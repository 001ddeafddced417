"""The page, its JSON routes, and who may use them."""
