% pca from Octave's statistics package. Variances and scales divide by n - 1.
% Components are columns.

pkg load statistics
if any(strcmp(argv(), "version"))
  printf("Octave %s, statistics %s\n", version(), pkg("list", "statistics"){1}.version);
end

function text = as_list(values)
  text = ["[" sprintf('"%.17g",', values)(1:(end - 1) * !isempty(values)) "]"];
end

function text = as_rows(matrix)
  text = ["[" strjoin(cellfun(@as_list, num2cell(matrix, 2)', "UniformOutput", false), ",") "]"];
end

% fgetl waits for the first character of the next line, so read up to the newline only.
while !isempty(line = fscanf(stdin, " %[^\n]", "C"))
  at = strfind(line, '"data":')(1);
  request = jsondecode([line(1:at - 1) '"data": 0}']);
  try
    % jsondecode does not round long decimals correctly; sscanf does.
    cells = strrep(line(at + 7:end), "Infinity", "Inf");
    n = sum(cells == "[") - 1;
    cells(ismember(cells, '[],"}')) = " ";
    X = reshape(sscanf(cells, "%f"), [], n)';
    if isfield(request, "scale")
      [axes, ~, values] = pca(X, "VariableWeights", "variance");
      axes = axes ./ std(X)';  % with these weights, pca gives the axes in the units of the data
    else
      [axes, ~, values] = pca(X);
    end
    k = min(request.k, columns(axes));
    reply = ['"eigenvalues": ' as_list(values(1:k)) ', "components": ' as_rows(axes(:, 1:k))];
  catch failure
    reply = ['"error": ' jsonencode(failure.message)];
  end
  printf('{"id": "%s", %s}\n', request.id, reply);
  fflush(stdout);
end
