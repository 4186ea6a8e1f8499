<?php
// Badly laid out on purpose: phpcs and phpcbf have this file to work on.
namespace Shop;
interface Prices { function of(string $item):int; }

class Basket implements \Countable {
  var $items=array();
	const limit = 3;
  public function __construct( private Prices $prices ){}
  function add(string $item,int $count=1): static {
    if($count>self::limit) throw new \RangeException("Too many: {$count} × $item", 7);
    else if ($count) { $this->items[$item]=($this->items[$item] ?? 0)+$count; }
    return $this;
  }
  public function total():int
  {
      $total = 0 ;
      foreach($this->items AS $item=>$count){
          $total += match(TRUE) { $count === 3 => 2, default => $count } * $this->prices->of($item);
      }
      return $total;
  }
  public function count() : int { return array_sum($this->items); }
}
?>
