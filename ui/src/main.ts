document.body.textContent = "Sayso";
