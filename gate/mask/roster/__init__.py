"""The source's real names, streets, logins and numbers as keyed hashes, and the search for them in text.

`people` says which columns and keys hold them, `enrol` turns their values into a `store.Roster`, and `finder`
replaces them: `markup` decodes a text, `search` looks up its runs of words, `judge` tells a person from an
everyday word, and `writing` spells the masked value as the text spelt the real one.
"""
