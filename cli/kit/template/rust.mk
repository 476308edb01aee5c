RUSTC = rustc
RUSTFLAGS = -O -g

@NAME@.so: bindings.rs $(wildcard *.rs *.glsl)
	$(RUSTC) --edition 2021 --crate-type cdylib --crate-name engine $(RUSTFLAGS) @NAME@.rs -o $@

bindings.rs:
	bindgen /dev/null -o $@ --no-prepend-enum-name --with-derive-default --size_t-is-usize --no-layout-tests \
		--no-rustfmt-bindings --allowlist-type 'gesso_.*' --allowlist-var 'GESSO_.*' -- -xc \
		$$(pkg-config --cflags gesso) $(foreach name,drw film fragments tools,-include gesso/$(name).h)

clean:
	rm -f bindings.rs @NAME@.so @NAME@.png

check preview: @NAME@.so
.PHONY: clean

