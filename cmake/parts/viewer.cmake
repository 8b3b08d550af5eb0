# The viewer's script and style are bundled by esbuild and embedded; npm plays no part in the build.
find_program(ESBUILD esbuild REQUIRED)
file(GLOB_RECURSE viewer_sources CONFIGURE_DEPENDS viewer/src/*.ts viewer/src/*.css)
set(viewer_bundle ${PROJECT_BINARY_DIR}/generated/viewer)
add_custom_command(OUTPUT ${viewer_bundle}/main.js ${viewer_bundle}/style.css
  COMMAND ${ESBUILD} main=src/main.ts style=src/style/index.css --bundle --minify --target=es2022
          --log-level=warning --outdir=${viewer_bundle}
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/viewer
  DEPENDS ${viewer_sources} viewer/tsconfig.json
  COMMENT "Bundling the viewer")
cairn_embed(viewer_script ${viewer_bundle}/main.js)
cairn_embed(viewer_style ${viewer_bundle}/style.css)
