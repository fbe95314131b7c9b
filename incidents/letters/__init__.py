"""Letters to people, customers and regulators, from templates that the organisation can edit."""
