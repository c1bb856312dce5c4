# With its sources listed, `sudo make install` finds it up to date and needs no cargo.
modules/zvalscope.so: $(srcdir)/../Cargo.lock $(shell find $(srcdir)/../src -type f)
	$(MAKE) -C $(srcdir)/.. build PHP_CONFIG=$(PHP_CONFIG)
	cp $(srcdir)/../modules/zvalscope.so $@
