<?php

// phpr --help | phpr man-page.php VERSION: prints phpr.1.

require __DIR__ . '/Help.php';

function roff(string $text): string
{
    return '\&' . strtr($text, ['\\' => '\e', '-' => '\-', "'" => '\(aq']);
}

function heading(Option $option): string
{
    $names = array_map(fn($name) => '\fB' . roff($name) . '\fR', $option->names);
    $value = $option->value === null ? '' : ($option->isAttached ? '=' : ' ') . '\fI' . roff(trim($option->value, '<>')) . '\fR';
    return implode(', ', $names) . $value;
}

$help = Help::parse(stream_get_contents(STDIN));
$synopsis = implode("\n", array_map(roff(...), $help->synopsis));
$note = roff($help->note);
$options = '';
foreach ($help->sections as $title => $section) {
    $options .= ".SS $title\n";
    foreach ($section as $option) {
        $options .= ".TP\n" . heading($option) . "\n" . roff("$option->meaning.") . "\n";
    }
}

echo <<<ROFF
    .TH PHPR 1 "" "phpr $argv[1]"
    .SH NAME
    phpr \- a PHP engine with a tracing JIT
    .SH SYNOPSIS
    .nf
    $synopsis
    .fi
    .SH DESCRIPTION
    .B phpr
    runs PHP programs as
    .B php
    does, and may be linked under that name.
    Its options end at the script's name; what follows belongs to the script.
    $note
    .SH OPTIONS
    $options.SH EXIT STATUS
    .TP
    .B 0
    The script ended. If it called exit(), the status is what it gave.
    .TP
    .B 1
    An option is wrong, or the script cannot be read.
    .TP
    .B 255
    There was a syntax error, a fatal error or an uncaught exception.
    .SH ENVIRONMENT
    .TP
    .B PHPRC
    The settings file, or its folder.
    .TP
    .B PHP_INI_SCAN_DIR
    Folders of further settings files, with colons between them.
    .SH FILES
    .I /etc/phpr/php.ini
    and
    .I /etc/phpr/conf.d/*.ini
    hold settings.
    .SH SEE ALSO
    The manual is in
    .I share/doc/phpr
    under the prefix where phpr is installed.

    ROFF;
