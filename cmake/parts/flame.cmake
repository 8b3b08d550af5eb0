# The style sheet and the script that every flame graph carries. The script shares the viewer's rules.
find_program(ESBUILD esbuild REQUIRED)
file(GLOB flame_sources CONFIGURE_DEPENDS viewer/src/svg/*.ts viewer/src/rules/*.ts viewer/src/data/numbers.ts)
set(flame_bundle ${PROJECT_BINARY_DIR}/generated/flame.js)
add_custom_command(OUTPUT ${flame_bundle}
  COMMAND ${ESBUILD} src/svg/main.ts --bundle --minify --target=es2022 --log-level=warning --outfile=${flame_bundle}
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/viewer
  DEPENDS ${flame_sources} viewer/tsconfig.json
  COMMENT "Bundling the flame graph's script")
cairn_embed(flame_style ${PROJECT_SOURCE_DIR}/src/render/svg/flame.css)
cairn_embed(flame_script ${flame_bundle})
