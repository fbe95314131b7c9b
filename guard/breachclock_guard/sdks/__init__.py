"""Standing between the OpenAI and Anthropic SDKs and the network. Only `Guard.wrap` imports this."""
