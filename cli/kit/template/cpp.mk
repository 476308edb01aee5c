CXXFLAGS = -O2 -g -Wall

@NAME@.so: $(wildcard *.cc *.h *.glsl)
	$(CXX) -shared -fPIC $$(pkg-config --cflags gesso) -std=c++20 $(CXXFLAGS) $(filter %.cc,$^) -o $@ $(LDFLAGS)

clean:
	rm -f @NAME@.so @NAME@.png

check preview: @NAME@.so
.PHONY: clean

