<?php
// What depends on the options that SQLite was compiled with.
$db = new PDO('sqlite::memory:');
foreach (['sqrt(16)', 'pow(2, 10)', "x'61' like 'a'", "soundex('Robert')", "json_extract('[7]', '$[0]')"] as $expression) {
    echo "$expression: ", $db->query("select $expression")->fetchColumn(), "\n";
}
foreach (['fts4(body)', 'fts5(body)', 'rtree(id, low, high)'] as $index => $module) {
    var_dump($db->exec("create virtual table t$index using $module") !== false);
}
$db->prepare('select ?250000');
try {
    $db->prepare('select ?250001');
} catch (PDOException $error) {
    echo $error->getMessage(), "\n";
}
