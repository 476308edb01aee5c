# Under every other profile.
engine: clay
