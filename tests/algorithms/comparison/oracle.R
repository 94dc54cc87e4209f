# Writes limma.csv from simulated.csv. R 4.2, limma 3.54 and edgeR 3.40. Run it in this folder.
suppressMessages({library(limma); library(edgeR)})
all <- read.csv("simulated.csv", row.names = 1)
about <- all[, 1:4]
counts <- t(all[, -(1:4)])
logs <- log2(counts[rowSums(counts >= 10) == ncol(counts), ] + 0.5)
logs <- sweep(logs, 2, log2(colSums(counts) / 1e6))
gaps <- logs
gaps[(row(gaps) * 7 + col(gaps) * 3) %% 11 == 0] <- NA
case <- about$case
pair <- factor(about$pair)
designs <- list(plain = ~case, adjusted = ~ case + about$age + factor(about$batch), paired = ~ case + pair)

result <- function(name, fit) {
  top <- topTable(fit, 2, Inf, sort.by = "none")
  data.frame(test = name, feature = rownames(top), log2_fold_change = top$logFC, t = top$t, p = top$P.Value, fdr = top$adj.P.Val)
}
reads <- DGEList(counts)
reads <- calcNormFactors(reads[filterByExpr(reads, group = case), , keep.lib.sizes = FALSE])
tables <- lapply(names(designs), function(name) {
  design <- model.matrix(designs[[name]])
  rbind(
    result(paste("counts", name), eBayes(lmFit(voom(reads, design), design))),
    result(paste("logs", name), eBayes(lmFit(logs, design), trend = TRUE)),
    result(paste("gaps", name), eBayes(lmFit(gaps, design), trend = TRUE))
  )
})
table <- do.call(rbind, tables)
table[3:6] <- signif(table[3:6], 6)
write.csv(table, "limma.csv", row.names = FALSE, quote = FALSE)
