"""Whether a record looks like fair shoes: what it holds, beside what chance allows."""
