<?php echo "outside the root";
