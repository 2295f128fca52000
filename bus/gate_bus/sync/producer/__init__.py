"""The trusted side: it reads the source and holds the policy and the mask key."""
