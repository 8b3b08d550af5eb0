# A short front for CMake. Plain `make` only builds; demo, test, lint, bench, fuzz and deb first install the
# Debian packages that they need. OPTIONS passes CMake options, such as OPTIONS=-DCAIRN_CTF=OFF.
# With ARCH=arm64 or ARCH=amd64, `make`, `make deb` and `make portable` build for that CPU.
PREFIX ?= /usr/local
PYTHON ?= /usr/bin/python3
JOBS ?= $(shell nproc)
MAKEFLAGS += --no-print-directory

CPU_amd64 = x86_64
CPU_arm64 = aarch64
OWN_ARCH := $(patsubst x86_64,amd64,$(patsubst aarch64,arm64,$(shell uname -m)))
ARCH = $(OWN_ARCH)
FOREIGN = $(filter-out $(OWN_ARCH),$(ARCH))
SYSROOT = $(CURDIR)/build-sysroot/$(ARCH)
CROSS = $(if $(FOREIGN),--toolchain $(CURDIR)/cmake/cross.cmake -DCAIRN_CPU=$(CPU_$(ARCH)) -DCMAKE_SYSROOT=$(SYSROOT))

# $(call build,FOLDER,CMAKE OPTIONS)
build = cmake -S . -B $(1) --log-level=WARNING $(OPTIONS) $(2) && cmake --build $(1) -j $(JOBS)
STRICT = -DCAIRN_TESTS=ON -DCAIRN_WERROR=ON
ASAN = -DCAIRN_SANITIZE=address,undefined

.PHONY: all demo test test-wide test-sanitizers test-fuzzers lint bench fuzz install deb portable portable-file sysroot clean

all: $(if $(FOREIGN),sysroot)
	@$(call build,build$(if $(FOREIGN),-$(ARCH)),$(CROSS))

demo:
	@scripts/install-packages build
	@$(MAKE) all
	@scripts/demo

test: viewer/node_modules
	@$(call build,build,$(STRICT))
	PYTHON=$(PYTHON) scripts/run-tests build
	npm --prefix viewer test

test-wide: viewer/node_modules
	@scripts/install-packages wide
	@$(call build,build,$(STRICT))
	$(PYTHON) -m pytest tests/wide $(if $(ONLY),-k '$(ONLY)')

test-sanitizers: viewer/node_modules
	@$(call build,build-asan,$(STRICT) $(ASAN))
	PYTHON=$(PYTHON) scripts/run-tests build-asan
	@$(call build,build-tsan,-DCAIRN_SANITIZE=thread -DCMAKE_BUILD_TYPE=Debug)
	CAIRN_BUILD=build-tsan $(PYTHON) -m pytest tests/e2e/test_threads.py

lint: viewer/node_modules
	@scripts/install-packages lint
	@$(call build,build,$(STRICT))
	scripts/lint

bench: viewer/node_modules
	@$(MAKE) all
	$(PYTHON) bench/run.py $(ONLY)

fuzz:
	@scripts/install-packages build test fuzz
	@$(call build,build-fuzz,-DCMAKE_C_COMPILER=clang -DCAIRN_FUZZ=ON)
	scripts/fuzz $(ONLY)

test-fuzzers:
	@FUZZ_RUNS=1000 $(MAKE) fuzz

install: all
	cmake --install build --prefix $(PREFIX)

deb:
	@scripts/install-packages build deb
	@$(MAKE) all ARCH=$(OWN_ARCH)
	cd build && cpack
ifneq ($(FOREIGN),) # dpkg can work out dependencies only for its own CPU, and the other has the same.
	@$(MAKE) all
	cd build-$(ARCH) && cpack -D CPACK_DEBIAN_PACKAGE_SHLIBDEPS=OFF -D CPACK_DEBIAN_PACKAGE_ARCHITECTURE=$(ARCH) \
		-D CPACK_DEBIAN_PACKAGE_DEPENDS="$$(dpkg-deb --field ../build/cairn_*_$(OWN_ARCH).deb Depends)"
endif

portable:
	@scripts/install-packages build
	@for arch in $(if $(filter command line,$(origin ARCH)),$(ARCH),amd64 arm64); do \
		$(MAKE) portable-file ARCH=$$arch || exit; done

portable-file: $(if $(FOREIGN),sysroot)
	@$(call build,build-portable/$(ARCH),$(CROSS) -DCAIRN_PORTABLE=ON)
	@cmake --install build-portable/$(ARCH) --strip --prefix build-portable

sysroot:
	@scripts/install-packages build cross cross-$(ARCH)
	@. /etc/os-release && scripts/debian-root $(SYSROOT) $(ARCH) $$VERSION_CODENAME \
		$$(scripts/list-packages build | grep -e '-dev$$')

clean:
	rm -rf build build-* viewer/node_modules

viewer/node_modules: viewer/package-lock.json | test-packages
	npm --prefix viewer ci --no-audit --no-fund
	@touch $@

.PHONY: test-packages
test-packages:
	@scripts/install-packages build test
