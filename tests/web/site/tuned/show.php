<?php echo 1 / 3, " ", ini_get("expose_php"), " ", ini_get("memory_limit"), " ", strlen($_POST["a"] ?? "");
