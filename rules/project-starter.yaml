# This project's rules for callgate. Its asks and denies hold at once for everyone who uses callgate here.
# Its allows count for each person only after they have run `callgate trust-project`.

rules:
  # - deny: write(migrations/)
  #   reason: Add a new migration with the generator.
  # - ask: npm run deploy
  # - allow: npm test *

# Calls with the verdict that each must get. `callgate doctor` runs them.
tests:
  # - ask: npm run deploy -- --prod
