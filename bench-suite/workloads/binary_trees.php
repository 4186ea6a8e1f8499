<?php

// Allocation: many short-lived trees of objects beside a long-lived one.

class TreeNode
{
    public $left;
    public $right;

    public function __construct($left, $right)
    {
        $this->left = $left;
        $this->right = $right;
    }

    public static function grow($depth)
    {
        if ($depth === 0) {
            return new self(null, null);
        }
        return new self(self::grow($depth - 1), self::grow($depth - 1));
    }

    public function size()
    {
        return $this->left === null ? 1 : 1 + $this->left->size() + $this->right->size();
    }
}

$scale = (float) ($argv[1] ?? 1);
$longLived = TreeNode::grow(13);
$nodes = 0;
for ($round = 0; $round < 600 * $scale; $round++) {
    $nodes += TreeNode::grow(6 + $round % 8)->size();
}
echo $nodes + $longLived->size(), " nodes\n";
