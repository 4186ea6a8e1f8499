<?php
class Noisy { public function __construct(public $name) {} public function __destruct() { echo "~$this->name "; } }
class Store {
    public $items = [0, 0];
    public int $count = 0;
    public function &item($key) { return $this->items[$key]; }
    public function &counter() { return $this->count; }
    public function &checked(): int { return $this->count; }
}
function &local($value) { $copy = $value; return $copy; }
function &either(&$left, &$right, $first) { if ($first) return $left; return $right; }
function &literal() { return 7; }
function bump(&$n) { $n++; }
function run($turns) {
    [$store, $sum, $a, $b] = [new Store, 0, 0, 0];
    for ($n = 0; $n < $turns; $n++) {
        $item = &$store->item($n & 1);
        $item += $n;
        $copy = $store->item(0);
        $copy++;
        bump($store->item(1));
        $store->item(0);
        $side = &either($a, $b, $n % 3);
        $side++;
        $count = &$store->counter();
        $count++;
        $sum += $store->checked() + strlen(local("n$n")) + @literal() + count(local([$n, $n]));
        if ($n % 100 == 99) {
            local(new Noisy("dropped$n"));
            $kept = local(new Noisy("kept$n"));
            try { $count = 'text'; } catch (TypeError) { echo 'typed '; }
        }
    }
    echo json_encode([$store, $sum, $a, $b, $copy]), "\n";
}
run(300);
echo implode(' ', array_map(local(...), [1, 2, 3])), "\n";
