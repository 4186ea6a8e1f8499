<?php

// String building: interpolation, concatenation, sprintf and escaping.

function cell($text, $class = '')
{
    $attribute = $class !== '' ? " class=\"$class\"" : '';
    return "<td$attribute>" . htmlspecialchars($text) . '</td>';
}

function renderInvoice($number, $lines)
{
    $html = "<h1>Invoice #{$number}</h1>\n<table>\n";
    $total = 0;
    foreach ($lines as $index => $line) {
        $cents = $line['quantity'] * $line['cents'];
        $total += $cents;
        $html .= '  <tr id="line-' . $number . '-' . $index . '" class="' . ($index % 2 ? 'odd' : 'even') . '">';
        $html .= cell(ucfirst($line['name']));
        $html .= cell("{$line['quantity']} x", 'quantity');
        $html .= cell(sprintf('%d.%02d', intdiv($cents, 100), $cents % 100), 'price');
        $html .= "</tr>\n";
    }
    return $html . "</table>\n<p>Total: " . number_format($total / 100, 2) . "</p>\n";
}

$scale = (float) ($argv[1] ?? 1);
$names = ['nuts & bolts', 'washer', '3" nail', 'hinge <brass>', 'wood glue'];
$lines = [];
for ($i = 0; $i < 40; $i++) {
    $lines[] = ['name' => $names[$i % 5], 'quantity' => 1 + $i % 7, 'cents' => 99 + $i * 37];
}
$bytes = 0;
for ($number = 0; $number < 10000 * $scale; $number++) {
    $page = renderInvoice($number, $lines);
    $bytes += strlen($page);
}
echo "$bytes bytes, last page ", crc32($page), "\n";
