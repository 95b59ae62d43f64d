"""Onceward on one machine: a private PostgreSQL and NATS in a data folder."""
