CFLAGS = -O2 -g -Wall

@NAME@.so: $(wildcard *.c *.h *.glsl)
	$(CC) -shared -fPIC $(CFLAGS) $$(pkg-config --cflags gesso) $(filter %.c,$^) -o $@ $(LDFLAGS) -lm

clean:
	rm -f @NAME@.so @NAME@.png

check preview: @NAME@.so
.PHONY: clean

