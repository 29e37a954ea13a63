if require("toolset.files").kind(0) then
  require("toolset.highlight").enable()
end
