"""The passes from a field program to a scheduled program. `mumford.pipeline` lists them."""
