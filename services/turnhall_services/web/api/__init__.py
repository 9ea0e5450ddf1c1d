"""The JSON API. One table of endpoints gives both the routes and their OpenAPI description."""
