# The style sheet and the script that every flame graph carries.
cairn_embed(flame_style ${PROJECT_SOURCE_DIR}/src/render/svg/flame.css)
cairn_embed(flame_script ${PROJECT_SOURCE_DIR}/src/render/svg/flame.js)
