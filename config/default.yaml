# Under every other profile.
engine: eevee
