"""A process that has gate loaded already, so that the net need not start anew for each result.

It only saves time. Whatever goes wrong with it, the hook does the work itself.
"""
