"""Questions over a user's tables: a typed query language, derived from the schema and run by SQLite.

database   the connection, the tables and their columns
keys       foreign keys, declared or inferred
language   what can be asked about: kinds of thing, their relations and their measures
queries    sets and values as SQL
operators  the constants of the logical forms
executor   forms to answers
names      cell values as a lexicon
rules      the crude grammar
"""
