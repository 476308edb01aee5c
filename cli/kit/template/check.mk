GESSO = gesso

# Runs the engine through its life cycle, on each back end.
check:
	$(GESSO) plugin check .

preview:
	GESSO_PLUGIN_PATH=. $(GESSO) render sample.gltf -e @NAME@ -s 'render.size=[960, 540]' -o @NAME@.png

.PHONY: check preview
