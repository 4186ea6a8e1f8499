<?php

// phpr --help | phpr completions.php bash|zsh|fish: prints that shell's completions.

require __DIR__ . '/Help.php';

/** @param list<Option> $options */
function bash(array $options): string
{
    $names = $choices = $unguessable = [];
    foreach ($options as $option) {
        array_push($names, ...array_map(fn($name) => $option->isAttached ? "$name=" : $name, $option->names));
        $pattern = implode('|', $option->names);
        if ($option->choices()) {
            $choices[] = "$pattern) COMPREPLY=(\$(compgen -W '" . implode(' ', $option->choices()) . "' -- \"\$word\")); return ;;";
        } elseif ($option->value !== null && !$option->takesPath()) {
            $unguessable[] = $pattern;
        }
    }
    [$names, $choices, $unguessable] = [implode(' ', $names), implode("\n        ", $choices), implode('|', $unguessable)];
    return <<<BASH
        _phpr() {
            local word=\${COMP_WORDS[COMP_CWORD]} option=\${COMP_WORDS[COMP_CWORD - 1]}
            # Bash makes a word of the equals sign.
            [[ \$word == = ]] && word=
            [[ \$option == = ]] && option=\${COMP_WORDS[COMP_CWORD - 2]}
            COMPREPLY=()
            case \$option in
                $choices
                $unguessable) compopt +o default 2>/dev/null; return ;;
            esac
            if [[ \$word == -* ]]; then
                COMPREPLY=(\$(compgen -W '$names' -- "\$word"))
                [[ \${COMPREPLY[0]} == *= ]] && compopt -o nospace 2>/dev/null
            fi
            return 0
        }
        complete -o default -F _phpr phpr

        BASH;
}

/** @param list<Option> $options */
function zsh(array $options): string
{
    $text = "#compdef phpr\n\n_arguments -S \\\n";
    foreach ($options as $option) {
        $action = $option->choices() ? '(' . implode(' ', $option->choices()) . ')' : ($option->takesPath() ? '_files' : ' ');
        $value = $option->value === null ? '' : ':' . addcslashes(trim($option->value, '<>'), ':') . ":$action";
        foreach ($option->names as $name) {
            $meaning = addcslashes($option->meaning, '[]$\\');
            $text .= '    ' . escapeshellarg("*$name" . ($option->isAttached ? '=-' : '') . "[$meaning]$value") . " \\\n";
        }
    }
    return "$text    '*:file:_files'\n";
}

/** @param list<Option> $options */
function fish(array $options): string
{
    $text = '';
    foreach ($options as $option) {
        $names = array_map(fn($name) => (strlen($name) === 2 ? '-s ' : '-l ') . ltrim($name, '-'), $option->names);
        $value = match (true) {
            $option->value === null => '',
            $option->takesPath() => ' -r -F',
            $option->choices() !== [] => ' -x -a ' . escapeshellarg(implode(' ', $option->choices())),
            default => ' -x',
        };
        $text .= 'complete -c phpr ' . implode(' ', $names) . "$value -d " . escapeshellarg($option->meaning) . "\n";
    }
    return $text;
}

$write = ['bash' => bash(...), 'zsh' => zsh(...), 'fish' => fish(...)][$argv[1]];
echo $write(Help::parse(stream_get_contents(STDIN))->options());
